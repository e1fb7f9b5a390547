"""`fast-memory mcp`."""

import click

from fast_memory_cli.connect import connect, own_space, spaces_option, url_option, user_option


@click.command("mcp")
@user_option
@spaces_option
@click.option("--agent", "agent_id", metavar="ID", help="Act as this agent: see its memories too, and save as it.")
@url_option
def mcp_command(user_id: str | None, spaces: tuple[str, ...], agent_id: str | None, url: str | None) -> None:
    """Offer one user's memory to an MCP host, over stdio.

    The model can recall, list, save and update. It can delete only after a preview and a confirmation.
    """
    from fast_memory_cli.mcp_server import MemoryServer

    space_id = own_space(user_id, spaces)
    with connect(url) as client:
        MemoryServer(client, user_id, agent_id, space_id=space_id, spaces=spaces).serve_stdio()
