import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractor.grounding import ground
from extractor.grounding.sentences import code_link, proposal
from extractor.markup import plain
from extractor.schema.prompt import system_prompt
from extractor.schema.tree import PAPER


def name_in(name, text):
    return ground({"method_name": name}, text, PAPER).fields["method_name"]


def figure_in(figure, text):
    gains = ground({"reported_gains": [{"figure": figure}]}, text, PAPER).fields["reported_gains"]
    return gains and tuple(gains[0][key] for key in ("value", "high", "unit", "bound"))


@pytest.mark.parametrize(
    ("name", "text", "kept"),
    [
        ("TabWalk", "We propose **TabWalk**.", "TabWalk"),
        ("**TabWalk**", r"We propose \textsc{TabWalk}.", "TabWalk"),
        ("Tab Walk", "We propose Tab\n  Walk.", "Tab\n  Walk"),
        ("τ-bench", r"On $\tau$-bench, it wins.", r"$\tau$-bench"),
        ("Self-Ask", r"It is \textbf{S}elf-\textbf{A}sk.", r"\textbf{S}elf-\textbf{A}sk"),
        ("Unified", "A Uniﬁed model.", "Uniﬁed"),
        ("Café", "The Cafe\u0301 model.", "Cafe\u0301"),
        ("VAE", "Unlike VAEs, it works.", "VAE"),
        ("VAEs", "Unlike a VAE, it works.", "VAE"),
        ("BERT", "A BERT-based model.", "BERT"),
        ("TabWalk", "We built TabWalk-a fast agent.", "TabWalk"),
        ("TabWalk", "Our agent—TabWalk—wins.", "TabWalk"),
        ("GPT-4", "Against GPT–4.", "GPT–4"),
        ("CIFAR-100", "On CIFAR-10/100.", "CIFAR-100"),
        ("imagenet", "On ImageNet.", "ImageNet"),
        ("Pile", "A pile of text, the Pile.", "Pile"),
        ("V* Bench", "On V* Bench and A* search.", "V* Bench"),
        ("MATH", "在MATH上评估", "MATH"),
        ("MATH", "Some math problems. Math is hard.", None),
        ("MATH", "On MATH-500.", None),
        ("HumanEval", "On HumanEval+ only.", None),
        ("HumanEval+", "On HumanEval only.", None),
        ("Llama-3", "With Llama-3.1.", None),
        ("GPT-4o", "With GPT-4o-mini.", None),
        ("Bench", "On MT-Bench.", None),
        ("CIFAR-1", "On CIFAR-10/100.", None),
        ("Net", "On ImageNet.", None),
        ("Adam", "It is a dam.", None),
        ("-", "A well-known method.", None),
    ],
)
def test_names(name, text, kept):
    assert name_in(name, text) == kept


@pytest.mark.parametrize(
    ("figure", "text", "expected"),
    [
        ("52%", r"solves 52\% of them", (52, None, "percent", "exact")),
        ("2.1x", r"is 2.1$\times$ faster", (2.1, None, "times", "exact")),
        ("3-6x", "is 3–6× faster", (3, 6, "times", "exact")),
        ("3% to 9%", "gains ranging from 3% to 9%", (3, 9, "percent", "exact")),
        ("55%", "rises from 40% to 55%", (55, None, "percent", "exact")),
        ("2.1", "by 2.1, 3.4 and 5 points", (2.1, None, "points", "exact")),
        ("3.4 points", "by 2.1, 3.4 and 5 points", (3.4, None, "points", "exact")),
        ("2%p", "by 2%p", (2, None, "points", "exact")),
        ("1,200x", "a 1,200x cut", (1200, None, "times", "exact")),
        ("0.8 dB", "by 0.8dB in PSNR", (0.8, None, "other", "exact")),
        ("2.2", "by up to +2.2 BLEU", (2.2, None, "other", "up_to")),
        ("70%", "by 70% or more", (70, None, "percent", "at_least")),
        ("9%", "by up to 3% and 9%", (9, None, "percent", "up_to")),
        ("3x", "by up to ~3x", (3, None, "times", "up_to")),
        ("3x", r"by $\sim$3x", (3, None, "times", "about")),
        ("1%", "no more than 1%", (1, None, "percent", "up_to")),
        ("20%", "in less than 20% of runs", (20, None, "percent", "below")),
        ("5%", "we recover 5%", (5, None, "percent", "exact")),
        ("up to 5%", "by 5%", (5, None, "percent", "exact")),
        ("2%", "it does not exceed 2%", (2, None, "percent", "up_to")),
        ("90%", "it never falls below 90%", (90, None, "percent", "at_least")),
        ("85.3%", "reaches 85.3±0.4%", (85.3, None, "percent", "exact")),
        ("12.5%", "in 12·5% of patients", (12.5, None, "percent", "exact")),
        ("1e-5", "an error of 1e-5", (1e-5, None, "other", "exact")),
        ("3.2×10⁻⁴", r"is $3.2 \times 10^{-4}$", (3.2e-4, None, "other", "exact")),
        ("5%", "by 5% and 3.2 points", (5, None, "percent", "exact")),
        ("3", "by 3, 5 and 7%", (3, None, "percent", "exact")),
        ("0.91", "an AUC of 0.91, 95% CI 0.89 to 0.93", (0.91, None, "other", "exact")),
        ("0.88", "an F1 of 0.88 and 97% specificity", (0.88, None, "other", "exact")),
        ("0.52", "(OR 0.52, 95% CI 0.4-0.7)", (0.52, None, "other", "exact")),
        ("1.8", "(HR 1.2, 1.8, 95% CI 1.1-2.7)", (1.8, None, "other", "exact")),
        ("34.2", "a BLEU of 34.2 and 71% accuracy", (34.2, None, "other", "exact")),
        ("31.5", "PSNR 31.5, 2.4x faster", (31.5, None, "other", "exact")),
        ("88.2", "accuracies of 88.2 and 97.1% on A and B", (88.2, None, "percent", "exact")),
        ("2.1", "gains of 2.1 and 3.4% mAP", (2.1, None, "percent", "exact")),
        ("3.4", "by 2.1, 3.4, 5.0%", (3.4, None, "percent", "exact")),
        ("72.6%", "(11.3% -> 72.6%)", (72.6, None, "percent", "exact")),
        ("72.6%", "(11.3% => 72.6%)", (72.6, None, "percent", "exact")),
        ("72.6%", "in >72.6% of runs", (72.6, None, "percent", "at_least")),
        ("0,125 points", "by 0,125 points", (0.125, None, "points", "exact")),
        ("1.234,5 points", "by 1.234,5 points", (1234.5, None, "points", "exact")),
        ("1,234.5 points", "by 1,234.5 points", (1234.5, None, "points", "exact")),
        ("1 200 times", "is 1 200 times faster", (1200, None, "times", "exact")),
        ("1200x", "is 1\u2009200x faster", (1200, None, "times", "exact")),
        ("1200 times", r"is 1\,200 times faster", (1200, None, "times", "exact")),
        ("1'200 times", "is 1’200 times faster", (1200, None, "times", "exact")),
        ("1 000-fold", "makes BERT 1 000-fold faster", (1000, None, "times", "exact")),
        ("200 times", "makes Llama 3 200 times faster", (200, None, "times", "exact")),
        ("100%", "on CIFAR-10 100% of them", (100, None, "percent", "exact")),
        ("3,5-4,5%", "by 3,5-4,5%", (3.5, 4.5, "percent", "exact")),
        ("4x", "at 1,2,4x", (4, None, "times", "exact")),
        ("3.2 x 10(-4)", "p = 3.2 x 10(-4)", (3.2e-4, None, "other", "exact")),
        ("1.2 million times", "is 1.2 million times faster", (1.2e6, None, "times", "exact")),
        ("1.2", "is 1.2 million times faster", (1.2e6, None, "times", "exact")),
        ("2-3 million times", "is 2-3 million times faster", (2e6, 3e6, "times", "exact")),
        ("3.5%", r"by 3.5~\%", (3.5, None, "percent", "exact")),
        ("3.5%", r"by \SI{3.5}{\percent}", (3.5, None, "percent", "exact")),
        ("9%", r"by {\textgreater}9\%", (9, None, "percent", "at_least")),
        ("12%", "by up to 7% on A and 12% on B", (12, None, "percent", "up_to")),
        ("5%", "by up to 7% on A and 5% on average", (5, None, "percent", "exact")),
        ("1.2 billion times", "is 1.2 million times faster", []),
        ("125 points", "by 0,125 points", []),
        ("200 times", "is 1 200 times faster", []),
        ("0.91%", "an AUC of 0.91, 95% CI 0.89 to 0.93", []),
        ("3%", "on Llama 3, 12% better", []),
        ("2024%", "in 2024 and 35% later", []),
        ("1/3", "by 1/3", []),
        ("5%", "by 3.5%", []),
        ("5%", "by 15%", []),
        ("5%", "on 5 tasks", []),
        ("5%", "by 5 points", []),
        ("6x", "is 3-6x faster", []),
        ("3x", "is 3-6x faster", []),
        ("40% to 55%", "rises from 40% to 55%", []),
        ("4", "beats GPT-4", []),
        ("0.8 ms", "by 0.8 dB", []),
        ("103", "by $10^3$", []),
        ("twice", "twice as fast", []),
    ],
)
def test_figures(figure, text, expected):
    assert figure_in(figure, text) == expected


def test_equal_figures_take_the_place_nearest_their_benchmark():
    text = "It gains 5% on Alpha. Later, and separately, it gains up to 5% on Beta."
    gains = [{"figure": "5%", "benchmarks": [name]} for name in ("Beta", "Alpha", "Alpha")]
    result = ground({"reported_gains": gains}, text, PAPER)
    assert [gain["bound"] for gain in result.fields["reported_gains"]][:2] == ["up_to", "exact"]
    assert result.evidence["reported_gains.1.figure"] == [9, 11]


def test_a_figure_that_the_model_repeats_is_kept_once():
    result = ground({"reported_gains": [{"figure": "5%"}] * 2}, "It gains 5%.", PAPER)
    assert len(result.fields["reported_gains"]) == 1
    assert result.dropped[0]["reason"] == "repeated"


def test_what_is_invented_is_dropped_and_the_rest_kept():
    answer = {
        "task": "a paraphrase",
        "benchmarks": [{"name": name, "role": "used"} for name in ("ImageNet", "WikiTQ", "WikiTQ")],
        "reported_gains": [{"figure": "9%"}, {"figure": "3%", "baseline": "GPT-4"}],
    }
    result = ground(answer, "On WikiTQ it gains 3%.", PAPER)
    assert result.fields["task"] == "a paraphrase"
    assert result.fields["benchmarks"] == [{"name": "WikiTQ", "role": "used"}]
    assert result.evidence == {"benchmarks.0.name": [3, 9], "reported_gains.0.figure": [19, 21]}
    assert [item["value"] for item in result.dropped] == ["ImageNet", "9%", "GPT-4"]


@pytest.mark.parametrize(
    "text",
    [
        "See https://github.com/a/b_c.",
        r"See \url{https://github.com/a/b\_c}.",
        r"See \href{https://github.com/a/b_c}{here}.",
        "See [the page](https://github.com/a/b_c), or https://example.org.",
        "Demo: https://example.org (and github.com/a/b_c).",
    ],
)
def test_code_links(text):
    assert code_link(text)[0] == "https://github.com/a/b_c"


def test_a_paraphrase_cannot_bring_in_a_figure():
    scores = [{"figure": "61%", "metric": "99.9% BLEU"}]
    [score] = ground({"reported_scores": scores}, "It has 61%.", PAPER).fields["reported_scores"]
    assert (score["value"], score["metric"]) == (61, None)


def score_in(text, **score):
    return ground({"reported_scores": [score]}, text, PAPER)


@pytest.mark.parametrize(
    ("metric", "written", "is_kept"),
    [
        ("pass@10", "pass@1", False),
        ("top-5 accuracy", "top-1 accuracy", False),
        ("nDCG@10", "nDCG@100", False),
        ("ROUGE-2", "ROUGE-L", False),
        ("mean pass@1", "pass@1", True),
        ("F1 score", "F1-measure", True),
        ("accuracy with 5 shots", "5 shots accuracy", True),
    ],
)
def test_a_metric_with_another_number_is_another_metric(metric, written, is_kept):
    text = f"With 2 models on 5 tasks and 10 seeds, it has 61.2% {written}."
    [score] = score_in(text, figure="61.2%", metric=metric).fields["reported_scores"]
    assert score["metric"] == (metric if is_kept else None)


def test_a_fraction_is_dropped_for_being_one():
    [dropped] = score_in("It solves 49/52 tasks.", figure="49/52").dropped
    assert "fraction" in dropped["reason"]


@pytest.mark.parametrize(
    ("figure", "text", "kept"),
    [
        ("64% (33/52)", "It solves 64% (33/52) of them.", "64%"),
        ("0.8 dB (mean)", "It gains 0.8 dB (mean).", "0.8 dB"),
        ("0.34", "a mean difference of -0.34", "-0.34"),
        ("0.34", "MD –0.34; more", "–0.34"),
        ("-0.34", "the difference (kg) -0.34", "-0.34"),
        ("0.34", "[-0.34, 0.2]", "-0.34"),
    ],
)
def test_a_figure_keeps_its_sign_and_unit_but_no_remark(figure, text, kept):
    [score] = score_in(text, figure=figure).fields["reported_scores"]
    assert score["figure"] == kept
    assert score["value"] > 0


@pytest.mark.parametrize(
    ("text", "is_kept"), [("We parse tables.", False), ("We forecast floods on rivers.", True)]
)
def test_the_prompts_example_is_dropped_unless_it_fits(text, is_kept):
    task = "river flood forecasting"
    result = ground({"task": task}, text, PAPER, system_prompt(PAPER, None))
    assert result.fields["task"] == (task if is_kept else None)


def test_a_link_to_something_else_is_no_code():
    assert code_link("Videos are at https://example.org/videos.") is None


def test_the_proposal_sentence():
    text = "It is hard, e.g. For us. Here we first propose a fix vs. Old. It works."
    assert proposal(text) == "Here we first propose a fix vs. Old."


numbers = st.integers(1, 99999).map(lambda n: n / 100)
units = st.sampled_from(
    [("%", "percent"), (r"\%", "percent"), (r"$\times$", "times"), (" points", "points")]
)
bounds = st.sampled_from([("", "exact"), ("up to ", "up_to"), ("over ", "at_least")])
wrappers = st.sampled_from(["{}", "**{}**", "\\textbf{{{}}}", "*{}*"])


@given(numbers, numbers, units, bounds, wrappers)
def test_any_figure_is_read_and_no_other_is_found(value, other, unit, bound, wrapper):
    text = f"It gains {bound[0]}{wrapper.format(f'{value:g}{unit[0]}')} in all."
    assert figure_in(f"{value:g}{unit[0]}", text) == (value, None, unit[1], bound[1])
    assert bool(figure_in(f"{other:g}{unit[0]}", text)) == (other == value)


@given(st.from_regex(r"[A-Z][a-z]{2,5}[A-Z][a-z]{0,3}[qz](-[0-9]{1,3})?", fullmatch=True), wrappers)
def test_any_name_is_found_whole_and_only_whole(name, wrapper):
    text = f"We use {wrapper.format(name)} here."
    assert name_in(name, text) == name
    assert not any(name_in(near, text) for near in (name[1:], name[:-1], name + "2"))


untidy = st.text(st.sampled_from("aB15.,%x- $\\{}*^~İﬁ²×–\n\u0301"), max_size=30)


@given(untidy, st.data())
def test_evidence_is_always_the_value_kept(text, data):
    start = data.draw(st.integers(0, len(text)))
    piece = text[start : start + data.draw(st.integers(1, 8))]
    result = ground({"baselines": [piece], "reported_scores": [{"figure": piece}]}, text, PAPER)
    kept = result.fields["baselines"] + [s["figure"] for s in result.fields["reported_scores"]]
    assert [text[a:b] for a, b in result.evidence.values()] == kept


def test_plain_text():
    assert (
        plain(r"$\mathbf{2.1}\times$ on **A\&B**, \'etude of \ours")
        == r"2.1× on A&B, étude of \ours"
    )
