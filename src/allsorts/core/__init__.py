"""What every layer shares: forms of data, options, errors, the block runner and safe writing."""
