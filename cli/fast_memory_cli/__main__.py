from fast_memory_cli.main import main

main(prog_name="fast-memory")
