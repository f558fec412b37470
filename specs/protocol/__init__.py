"""What passes between the hub and a site: tools, messages, cells, and the wire that carries them."""
