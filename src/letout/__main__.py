from letout.cli.main import main

main()
