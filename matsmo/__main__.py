from matsmo.cli import main

main()
