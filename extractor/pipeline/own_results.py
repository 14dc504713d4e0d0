"""A paper's own results: a hosted model's choice of cells if there is one, and else code's."""

from collections.abc import Collection

from extractor.files.shipped import code_digest
from extractor.library.entry import Entry
from extractor.llm.job import Job, Question
from extractor.own_results.views import views_of
from extractor.paper import Paper, digest
from extractor.records.keys import TABLE_RESULTS
from extractor.records.table_results import TableReading, reading_of
from extractor.schema.own_results import OWN_RESULTS
from extractor.workspace.answers import Answers, Standing, State
from extractor.workspace.folder import Contents


def standing_of(paper: Paper, job_digest: str, answers: Answers) -> Standing:
    """It goes by the file, so that neither our wording nor a new abstract makes it due again."""
    return answers.standing_of(
        Question.about(paper.id, "", paper.pdf_digest, job_digest), job_digest, OWN_RESULTS
    )


def questions_about_tables(
    contents: Contents, entries: list[Entry], job: Job, answers: Answers, states: Collection[State]
) -> list[Question]:
    from extractor.own_results.asked import question_about

    due = {}
    for paper in (entry.paper for entry in entries if entry.paper.pdf_digest):
        standing = standing_of(paper, job.digest, answers)
        if standing.state in states:
            tables = contents.tables.get(paper.pdf_digest)
            if any(map(views_of, tables.grids)):
                text = question_about(paper.title, paper.abstract, tables)
                due[standing.question.key] = standing.question._replace(text=text)
    return sorted(due.values(), key=answers.tried)


def table_reading(paper: Paper, standing: Standing, contents: Contents) -> TableReading:
    answer = standing.shown and standing.shown.answer
    size = contents.tables.size(paper.pdf_digest)  # which changes if a second try reads them
    basis = [code_digest(), paper.pdf_digest, size, paper.title, paper.abstract, answer]

    def make() -> TableReading:
        from extractor.own_results.asked import CheckedAnswer, question_about
        from extractor.own_results.decide import Decider
        from extractor.own_results.linear import shipped_models
        from extractor.own_results.paper_facts import PaperFacts

        tables = contents.tables.get(paper.pdf_digest)
        if not answer or tables.problem:
            facts = PaperFacts(paper.title, paper.abstract, tables, shipped_models())
            return reading_of(tables, paper.pdf_digest, Decider(facts).choices())
        checked = CheckedAnswer(tables, question_about(paper.title, paper.abstract, tables))
        checked.take(answer)
        reading = reading_of(tables, paper.pdf_digest, sorted(checked.choices.values()))
        for value, why in checked.dropped.items():
            reading.dropped.append({"field": TABLE_RESULTS, "value": value, "reason": why})
        return reading

    return contents.tables.reading(digest(repr(basis)), make)
