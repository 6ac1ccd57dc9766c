"""What Moot does. Private: the public Python API is the `moot` module."""

import re

# Such a Python gets possessive groups wrong, and Moot would then misread files and leave secrets unmasked.
if re.fullmatch(r"(?:ab?c)*+", "aca"):
    raise ImportError(
        "Moot cannot run on this Python, whose regular expressions have a fault (CPython gh-106052). "
        "Use 3.11.5 or newer. On Debian 12, `apt-get install python3.11` brings the fix."
    )
