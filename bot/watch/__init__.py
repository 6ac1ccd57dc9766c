"""Watches the premises of decisions against what Moot is told, and tells whoever decided of a doubt.

A run with news is put in a queue by the commit that ends it. `checks` works that off: `likely` picks the
decisions, and `prompt` has a model compare them with the news. A doubt puts its decision in a second queue,
from which `notices` makes each person's one message of the day.
"""
