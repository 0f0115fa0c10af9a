from lspan.main import main

main()
