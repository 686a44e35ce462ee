"""The tables of a study. Every reader ends in these, and nothing above the loaders knows a file format."""

TABLES = {
    "runs": """
        run INTEGER, benchmark VARCHAR, model VARCHAR, condition VARCHAR,
        role VARCHAR, baseline VARCHAR, severity DOUBLE, metric VARCHAR""",
    "items": "item INTEGER, benchmark VARCHAR, id VARCHAR, cluster INTEGER",
    "questions": "item INTEGER, question VARCHAR, reference VARCHAR, options VARCHAR[]",
    "facets": "item INTEGER, facet VARCHAR, value VARCHAR, number DOUBLE",
    "details": "item INTEGER, name VARCHAR, value VARCHAR",
    "pictures": "item INTEGER, position INTEGER, variant VARCHAR, path VARCHAR, shapes VARCHAR",
    "responses": """
        response BIGINT, run INTEGER, item INTEGER, cluster INTEGER,
        repeat VARCHAR, rater INTEGER, empty BOOLEAN, failed BOOLEAN""",
    "scores": "response BIGINT, run INTEGER, metric VARCHAR, judge VARCHAR, score DOUBLE",
    "measures": "response BIGINT, name VARCHAR, value DOUBLE",
}

# Long text stays on disk, in the cached part of each source file, behind the view `replies`.
# `question` there is the question as that run's own file gives it; `steps` is a JSON list of Step.
REPLY_COLUMNS = ("question", "reply", "answer", "error", "steps")

# A response's number is its part's index, shifted by this, plus its row in that part.
PART_SHIFT = 32
