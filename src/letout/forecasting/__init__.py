"""Habitual demand, the additive event model, boosting, sample paths and the backtest."""
