"""`python -m tdt_tui` is the `tdt` command."""

import sys

from tdt_tui.cli.main import main

sys.exit(main())
