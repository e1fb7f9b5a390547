"""One module for each thing that the service does. Operations join the domain logic to the adapters."""
