"""Stand-ins for AWS, so that the Lambda handlers run on one machine."""
