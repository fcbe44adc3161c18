"""Writes the C#, Python, Lua and TypeScript bindings' declarations from the C headers.

The results are committed, so that users can take a binding's folder as it is. `./dev lint --fix` runs this script, and
`./dev lint` runs it with --check, which fails if a result is out of date.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import for_csharp
import for_python
import for_typescript
from headers import Api, read_api

BINDINGS = Path(__file__).resolve().parent.parent
NOTICE = "Generated from the C headers by sdk/bindings/generator. Do not edit."


def lua_constants(api: Api) -> str:
    """Returns the source of codes.lua, a table of the C headers' constants."""
    rows = "".join(f"  {name} = {number},\n" for name, number in api.constants.items())
    return f"-- The constants of the C headers.\nreturn {{\n{rows}}}\n"


def formatted(code: str, *formatter: str) -> str:
    """Pipes `code` through the command `formatter`, and returns the output."""
    return subprocess.run(formatter, input=code, stdout=subprocess.PIPE, text=True, check=True, cwd=BINDINGS).stdout


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file is out of date")
    only_checks = parser.parse_args().check

    api = read_api(BINDINGS / "c/posecast/c")
    black = (sys.executable, "-m", "black", "--quiet", "--line-length", "120", "-")
    files = {
        "python/posecast/_declarations.py": formatted(f"# {NOTICE}\n{for_python.declarations(api)}", *black),
        "csharp/Native.cs": formatted(
            f"// {NOTICE}\n{for_csharp.declarations(api)}", "clang-format-19", "--assume-filename=Native.cs"
        ),
        "lua/posecast/codes.lua": f"-- {NOTICE}\n{lua_constants(api)}",
        "../web/src/abi.ts": f"// {NOTICE}\n{for_typescript.declarations(api)}",
    }
    stale = [name for name, text in files.items() if (BINDINGS / name).read_text() != text]
    for name in stale:
        if only_checks:
            print(f"sdk/bindings/{name} does not match the C headers; run ./dev lint --fix", file=sys.stderr)
        else:
            (BINDINGS / name).write_text(files[name])
    return 1 if only_checks and stale else 0


if __name__ == "__main__":
    sys.exit(main())
