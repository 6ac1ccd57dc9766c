"""The right figures for this job."""

from benchmarks.work.job import rows

PRICES = {
    "gpt-5-mini": (0.25, 0.025, 2),
    "gpt-4.1-mini": (0.4, 0.1, 1.6),
    "gpt-4.1-nano": (0.1, 0.025, 0.4),
    "mistral-medium-3-1": (0.4, 0.04, 2),
    "gemini-3.1-flash-lite": (0.25, 0.025, 1.5),
    "llama-3.3-70b-versatile": (0.59, 0.59, 0.79),
}


def figures():
    found, cached = {}, 2000 * 0.8
    for row in rows(__file__, "trial.csv"):
        plain, cheap, output = PRICES[row["model"]]
        call = ((2600 - cached) * plain + cached * cheap + row["output_tokens"] * output) / 1e6
        found[f"{row['model']}: $ in a usual month"] = call * 900_000
        found[f"{row['model']}: $ in November"] = call * 1_250_000
    return found
