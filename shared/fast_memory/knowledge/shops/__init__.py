"""Product exports of Shopify and WooCommerce. Only the columns named here are read, so costs and notes stay out."""
