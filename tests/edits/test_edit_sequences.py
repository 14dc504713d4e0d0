"""Whatever people do in whatever order, no typed value is lost."""

import os
import shutil
import tempfile
from itertools import count

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

import extractor
from extractor import Filter, Listener, Options
from extractor.pipeline.publish import editing as editing_by_command
from extractor.pipeline.publish import publish
from extractor.reviewing.actions import Type
from extractor.reviewing.desk import Desk
from extractor.workspace.folder import Workspace
from tests.helpers import papers, write
from tests.scripted import MODEL, answer_to, asked, completion
from tests.sheets import BOOK, copy_of_the_workbook, editing

COPIES = ["ana.xlsx", "bo.xlsx"]
PAPERS = ["p0", "p1"]  # few, so that edits meet

any_copy = st.sampled_from(COPIES)
any_workbook = st.sampled_from([BOOK, *COPIES])
any_row = st.integers(0, 3)


def each_model_its_own_answer(body):
    answer = answer_to(asked(body))
    if body["model"] == "forgetful":
        answer |= {"method_name": None, "reported_scores": []}
    if body["model"] == "confused":
        [gain], [score] = answer["reported_gains"], answer["reported_scores"]
        answer |= {"reported_gains": [], "reported_scores": [score, gain]}
    return completion(answer)


class Project(RuleBasedStateMachine):
    def __init__(self, server, folder):
        super().__init__()
        os.chdir(tempfile.mkdtemp(dir=folder))
        write("other.yaml", "fields:\n  task: phrase")
        extractor.run(papers(len(PAPERS)), Options(model=MODEL, base_url=server.url))
        for name in COPIES:
            copy_of_the_workbook(name)
        self.numbers = count(1000)
        self.must_survive = set()

    def new_value(self):
        self.must_survive.add(str(number := next(self.numbers)))
        return number

    def replace(self, sheet, *values):
        """They saw these values, and any that the workbook listed as in conflict with them."""
        seen = set(map(str, values))
        if "Conflicts" in sheet.book:
            conflicts = sheet.other("Conflicts").dicts()
            shown = seen | {"(deleted)", "(undone)"}
            seen |= {row["Other"] for row in conflicts if row["Shown"] in shown}
        self.must_survive -= seen

    def pick(self, sheet, title, row):
        """The sheet and a row's number, if this workbook has such a sheet with any rows."""
        rows = len(sheet.other(title).dicts()) if title in sheet.book else 0
        return (sheet.other(title), 2 + row % rows) if rows else (None, None)

    @rule(
        path=any_workbook,
        row=any_row,
        place=st.sampled_from(
            [("Papers", "Method"), ("Papers", "Notes"), ("Results", "Value"), ("Results", "Origin")]
        ),
    )
    def type_in_a_cell(self, path, row, place):
        title, header = place
        with editing(path=path) as book:
            sheet, number = self.pick(book, title, row)
            if sheet and (header in sheet.headers or header in ("Notes", "Origin")):
                self.replace(sheet, sheet[number, header].value)
                sheet[number, header] = self.new_value()

    @rule(path=any_workbook, row=any_row)
    def rename_a_benchmark(self, path, row):
        self.type_in_a_cell(path, row, ("Papers", "Benchmarks"))

    @rule(row=any_row)
    def type_on_the_review_page(self, row):
        with editing_by_command(Workspace("extracted"), Listener()) as project:
            desk = Desk(project, publish(project).records, Filter())
            for paper in list(desk.left)[row % 2 :][:1]:
                [task, *_] = desk.shown(paper)["fields"]
                seen = [task["text"], *(c["sides"][1] for c in desk.shown(paper)["conflicts"])]
                self.must_survive -= {value for value in self.must_survive if value in str(seen)}
                desk.change(paper, [Type("type", task["key"], str(self.new_value()))])

    @rule()
    def join_or_split(self):
        extractor.forget(PAPERS, undo=True)
        if len(extractor.table()) == 1:
            extractor.split("p0")
        else:
            extractor.join("p0", "p1")

    @rule()
    def undo_and_redo(self):
        if extractor.status().saves:
            before = extractor.table()
            extractor.undo(last=True)
            extractor.undo(last=True)
            assert extractor.table() == before

    @rule(path=any_workbook, paper=st.sampled_from(PAPERS))
    def add_a_figure(self, path, paper):
        with editing(path=path) as book:
            if "Results" in book.book and paper in [row["ID"] for row in book.dicts()]:
                book.other("Results").add(ID=paper, Value=self.new_value())

    @rule(path=any_workbook, row=any_row)
    def delete_a_figure(self, path, row):
        with editing(path=path) as book:
            sheet, number = self.pick(book, "Results", row)
            if sheet:
                self.replace(sheet, *sheet.dicts()[number - 2].values())
                sheet.sheet.delete_rows(number)

    @rule(path=any_workbook, title=st.sampled_from(["Papers", "Results"]))
    def sort(self, path, title):
        with editing(path=path) as book:
            if title in book.book:
                book.other(title).reverse()

    @rule(path=any_copy)
    def merge(self, path):
        extractor.merge(path)

    @rule(path=any_copy)
    def merge_and_send_a_fresh_copy(self, path):
        extractor.merge(path)
        copy_of_the_workbook(path)

    @rule(path=any_copy)
    def put_a_stale_copy_in_place(self, path):
        self.run()
        shutil.copyfile(path, BOOK)
        self.run()

    @rule(paper=st.sampled_from(PAPERS), undo=st.booleans())
    def forget(self, paper, undo):
        extractor.forget(paper, undo=undo)

    @rule(model=st.sampled_from([MODEL, "forgetful", "confused"]))
    def change_the_model(self, model):
        self.run(model=model)

    @rule(schema=st.sampled_from(["paper", "other.yaml"]))
    def change_the_schema(self, schema):
        self.run(schema=schema)

    def run(self, **options):
        assert extractor.run(options=Options(**options)).is_complete

    def teardown(self):
        extractor.merge(COPIES)
        extractor.forget(PAPERS, undo=True)
        self.run(schema="paper")
        rows = extractor.table() + extractor.table("results")
        cells = {str(cell).removesuffix(".0") for row in rows for cell in row.values()}
        conflicts = "\n".join(extractor.status().conflicts)
        assert [value for value in self.must_survive - cells if f"'{value}'" not in conflicts] == []


def test_every_typed_value_is_shown_in_conflict_or_knowingly_replaced(server, tmp_path):
    server.script = each_model_its_own_answer
    run_state_machine_as_test(
        lambda: Project(server, tmp_path),
        settings=settings(
            max_examples=8,
            stateful_step_count=20,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
