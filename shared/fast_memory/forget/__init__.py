"""All deletion: forgetting, erasing a user, expiry and retention."""
