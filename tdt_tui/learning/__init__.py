"""Training the predictor, and scoring topics and alerts."""
