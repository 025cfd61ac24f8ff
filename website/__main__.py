"""Build the site into build/site, and exit with status 1 if anything in it is broken."""

import shutil
import sys
from pathlib import Path

from website.building import build

if __name__ == "__main__":
    root = Path(__file__).parents[1]
    out = root / "build/site"
    shutil.rmtree(out, ignore_errors=True)
    if problems := build(root, out):
        sys.exit("\n".join([*problems, "The site has the problems that are listed above."]))
    print(f"The site is ready. Open {out / 'index.html'} in a browser, or serve it with:")
    print("  python3 -m http.server --bind 127.0.0.1 --directory build/site")
