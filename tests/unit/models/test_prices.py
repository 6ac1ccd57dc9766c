import pytest
from genai_prices import Usage, calc_price

from bot.models.prices import price
from bot.models.response import Tokens


@pytest.mark.parametrize(
    ("url", "model"),
    [
        ("https://api.openai.com/v1", "gpt-4o-mini"),
        ("https://api.openai.com/v1", "gpt-6-luna"),
        ("https://api.anthropic.com/v1", "claude-haiku-4-5"),
        ("https://api.deepseek.com", "deepseek-chat"),
        ("https://api.perplexity.ai", "sonar"),
        ("https://generativelanguage.googleapis.com/v1beta/openai", "gemini-2.5-pro"),
    ],
)
@pytest.mark.parametrize(("read", "cached"), [(1234, 0), (1234, 1000), (300_000, 5)])
def test_remembered_rates_give_the_price_lists_own_sum(url, model, read, cached):
    usage = Usage(input_tokens=read, cache_read_tokens=cached, cache_write_tokens=200, output_tokens=77)
    listed = float(calc_price(usage, model, provider_api_url=url).total_price)
    assert price(url, model, Tokens(read, 77, cached, cache_writes=200)) == pytest.approx(listed, rel=1e-12)
