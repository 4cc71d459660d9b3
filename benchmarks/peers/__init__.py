"""What a user would do without stormplace: write the model, and hand it to a general solver."""
