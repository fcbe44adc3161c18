"""The JSON that commands, queries and graphs are sent as."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np


def json_of(message: Mapping[str, Any]) -> str:
    """Returns a message as JSON, in which a character stands for its id and a NumPy array for a list."""

    def plain(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(character := getattr(value, "id", None), int):
            return character
        raise TypeError(f"a {type(value).__name__} cannot be sent as JSON")

    return json.dumps(dict(message), default=plain)
