"""What the hub, the relay and the site share in order to reach and trust each other."""
