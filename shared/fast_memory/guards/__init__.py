"""What must not be stored as it is: secrets, and text that tries to instruct the model or to set the owner's policy."""
