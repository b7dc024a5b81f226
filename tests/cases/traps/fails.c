/* Kbuild makes no error of a dropped qualifier, but it is a "no". */
char* trap(const char* text) {
  return text;
}
