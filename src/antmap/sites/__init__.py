"""What a site's own structure says of its pages: translations, series, and the groups in which it lists them."""
