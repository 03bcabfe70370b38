"""The platforms of NVIDIA's SDK that taorun stands in for."""
