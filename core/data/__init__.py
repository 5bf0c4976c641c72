"""From bytes to an audited dataset: `reading`, then `columns`, then `dataset`, then `encoding`."""
