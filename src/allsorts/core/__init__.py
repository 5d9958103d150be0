"""What every layer shares: forms of data, options, errors, wording and the block runner."""
