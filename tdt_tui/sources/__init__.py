"""Where posts come from: recordings and the simulator."""
