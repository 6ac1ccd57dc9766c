"""The right figures for this job."""


def figures():
    counsel, delay = 380 * (3 * 2.5 + 1), 2 * 4500
    return {
        "Rules that fail, of 6": 3,
        "Counsel, for three clauses, $": counsel,
        "Two weeks of delay, $": delay,
        "Both, $": counsel + delay,
        "Protection ends on 30 June of": 2027 + 5,
    }
