from manager.cli.entry import main

main()
