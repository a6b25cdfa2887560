//! What the model asks of every function.

use deadlock_model::Program;

pub fn check(program: &Program) {
    for id in program.function_ids() {
        let outcome = (program.function(id)).check(&program.files, &program.functions);
        assert_eq!(outcome, Ok(()), "{}", program.qualified_name(id));
    }
}
