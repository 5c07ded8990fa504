from runcast.cli.app import main

main()
