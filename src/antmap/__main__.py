from antmap.cli import main

main()
