from docshelf.cli import main

raise SystemExit(main())
