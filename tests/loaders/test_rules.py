import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalsight.loaders.rules import RULES, choice_letter, number, yes_no

PETS = ["a cat", "a dog", "a red bird", "none"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Yes, a piano.", "yes"),
        ("**No**, yes-men aside.", "no"),
        ("There is no kite.", "no"),
        ("No sign at first, but the answer is yes.", "yes"),
        ("<think>yes? hmm</think>No", "no"),
        ("Nothing to note.", None),
        ("I have no idea.", None),
        ("Yes or no, who knows", None),
    ],
)
def test_yes_or_no(reply, expected):
    assert yes_no(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("b", "B"),
        ("(C) a red bird", "C"),
        ("A. a cat", "A"),
        ("A dog.", "B"),
        ("A dog is in the picture", "B"),
        ("A is wrong, and so is C.\n**Answer:** D", "D"),
        ("I think the answer is A because it purrs.", "A"),
        (r"So \boxed{\text{B}}", "B"),
        ("It must be C.", "C"),
        ("A. too small\nB. too large", None),
        ("The answer is (A) or (B)", None),
        ("The cab", None),
        ("E", None),
    ],
)
def test_choice_letter(reply, expected):
    assert choice_letter(reply, PETS) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("2 + 3 makes 5.", 5),
        ("The answer is 1,250.5 (not 7)", 1250.5),
        ("Answer: 3 + 4 = 7", 7),
        (r"\boxed{-\frac{1}{4}} after 3 steps", -0.25),
        ("12 cm^2", 12),
        ("pages 3-4", 4),
        ("There are three.", 3),
        ("Many", None),
    ],
)
def test_number(reply, expected):
    assert number(reply) == expected


@pytest.mark.parametrize(
    ("rule", "reply", "reference", "score"),
    [
        ("choice", "B", "a dog", 1),
        ("choice", "B", "AB", None),
        ("choice", "pass", "B", 0),
        ("yes-no", "Yes it is", "True", 1),
        ("yes-no", "Yes", "kettle", None),
        ("exact", " The  Kettle.", "the kettle", 1),
        ("exact", "pot", "['kettle', 'pot']", 1),
        ("exact", "not a kettle", "kettle", 0),
        ("exact", "-5", "5", 0),
        ("number", "1/2", "0.50", 1),
        ("number", "18", "9 * 2 = 18\n#### 18", 1),
        ("number", "2", r"\sqrt{2}", None),
        ("number", r"\boxed{3\pi}", "3", 0),
        ("number", r"Answer: 3\sqrt{2}", "3", 0),
        ("number", r"\boxed{3^{2}}", "3", 0),
        ("number", r"\boxed{3\pi \approx 9.42}", "9.42", 1),
        ("number", r"The answer is 9, as 3^2 is.", "9", 1),
        ("number", r"\boxed{30^\circ}", "30", 1),
        ("number", r"\boxed{3\frac{1}{2}}", "3.5", 1),
        ("number", "8", "2^3 is 8\n#### 8", 1),
        ("number", "The answer is 12 (approximately 3 per row)", "12", 1),
        ("number", "The answer is 314 (using π ≈ 3.14)", "314", 1),
        ("number", "Answer: 3 since 8 = 2^3", "3", 1),
        ("number", "Answer: 3 (red) + 4 (blue) = 7", "7", 1),
        ("number", "Answer: √2 (approximately 1.41)", "1.41", 1),
        ("number", "<think>Perhaps 3", "3", 0),
    ],
)
def test_verdicts(rule, reply, reference, score):
    assert RULES[rule].judge(reply, reference, PETS).score == score


@given(st.integers(-(10**8), 10**8), st.sampled_from(["{}", "It is {:,}.", "Answer: {:.2f} m"]))
def test_a_number_matches_itself_and_not_its_neighbour(value, form):
    scores = [RULES["number"].judge(form.format(value), str(each)).score for each in (value, value + 1)]
    assert scores == [1, 0]


@given(st.text(), st.text(), st.sampled_from(list(RULES)))
def test_any_text_gets_a_verdict_or_none(reply, reference, rule):
    assert RULES[rule].judge(reply, reference, PETS).score in (0, 1, None)
