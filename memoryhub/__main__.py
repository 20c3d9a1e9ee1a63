from memoryhub.cli import main

main()
