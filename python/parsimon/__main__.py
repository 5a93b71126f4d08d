import sys

from parsimon.cli import main

sys.exit(main())
