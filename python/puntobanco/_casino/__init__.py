"""A casino's questions: reports, par sheets, audits, reviews of bettors and predictors, rebates and winnings."""
