# Fits y = 2x - 1 by gradient descent with momentum. It needs only awk, and takes a moment for each
# epoch so that a sweep has time to stop it.
BEGIN {
  for (epoch = 0; epoch < 9; epoch++) {
    for (step = 0; step < 20; step++) {
      x = step / 10 - 1
      miss = slope * x + offset - (2 * x - 1)
      slope -= ENVIRON["LR"] * (slope_speed = ENVIRON["MOMENTUM"] * slope_speed + miss * x)
      offset -= ENVIRON["LR"] * (offset_speed = ENVIRON["MOMENTUM"] * offset_speed + miss)
    }
    loss = (slope - 2) ^ 2 / 3 + (offset + 1) ^ 2
    print "epoch " epoch " loss " loss
    print "{\"epoch\": " epoch ", \"loss\": " loss "}" >>ENVIRON["TAORUN_METRICS"]
    close(ENVIRON["TAORUN_METRICS"])
    system("sleep 0.7")
  }
  print slope, offset >"results/model.pth"
}
