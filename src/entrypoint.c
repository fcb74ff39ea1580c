// What needs C: R's initialisation, and holding up R's jumps, which takes setjmp().

#include <setjmp.h>

#define R_NO_REMAP
#include <Rinternals.h>
#include <R_ext/GraphicsEngine.h> // R_interrupts_suspended
#include <R_ext/Rdynload.h>

void R_init_ferropca_extendr(void *dll);
void register_extendr_panic_hook(void);
void ferropca_start(void);

// Returns whether they were suspended before.
int ferropca_suspend_interrupts(int suspend) {
  int before = R_interrupts_suspended;
  R_interrupts_suspended = suspend ? TRUE : FALSE;
  return before;
}

static void come_back(void *here, Rboolean jumping) {
  if (jumping) longjmp(*(jmp_buf *) here, 1);
}

// Runs `body`. Returns NULL, or a token for resume_jump() if R jumped out of it.
SEXP ferropca_hold_jump(SEXP (*body)(void *), void *data) {
  SEXP volatile token = PROTECT(R_MakeUnwindCont());
  jmp_buf here;
  if (setjmp(here) == 0) {
    R_UnwindProtect(body, data, come_back, &here, token);
    token = NULL;
  }
  UNPROTECT(1);
  return token;
}

static SEXP resume_jump(SEXP arguments) {
  R_ContinueUnwind(CADR(arguments));
  return R_NilValue;
}

void R_init_ferropca(DllInfo *dll) {
  // extendr registers the routines for .Call(), and would replace any that were listed here.
  static const R_ExternalMethodDef routines[] = {
    {"resume_jump", (DL_FUNC) &resume_jump, 1},
    {NULL, NULL, 0}
  };
  R_registerRoutines(dll, NULL, NULL, NULL, routines);
  register_extendr_panic_hook();
  R_init_ferropca_extendr(dll);
  ferropca_start();
}
