"""Other forecasting libraries, each behind the model protocol."""
