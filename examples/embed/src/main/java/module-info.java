/** The providers are found at run time, so only core is required. */
module example.embed {
  requires dev.taorun.core;
}
