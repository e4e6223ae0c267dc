module example {
  requires dev.pgleap;
}
