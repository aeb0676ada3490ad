// A module that needs the function NEEDS, which nothing provides.

int NEEDS(void *);

int luaopen_needy(void *L) { return NEEDS(L); }
