//! From the syntax of all files to one [`Program`].
//!
//! Only functions that can run are translated, as in nesC. So a library may hold what has no model,
//! as long as nothing calls it.

mod calls;
mod declarations;
mod expressions;
mod functions;
mod initializers;
mod instances;
mod observers;
mod operators;
mod scopes;
mod statements;
mod types;
mod wiring;

pub use functions::{Hook, Outside};
pub use observers::{Binding, Observation, Observer, Viewpoint};

use crate::load::Loader;
use crate::program::{Body, Function, INITIALISER, Program, Statement, Value};
use crate::source::{Error, Fault, Files};
use crate::syntax::tree::Name;
use functions::{Definition, Frame};
use instances::Instance;
use scopes::{Scope, Symbol};
use std::collections::HashMap;
use wiring::Wire;

type Lowered<T> = Result<T, Fault>;

/// Makes the program of an application, and adds functions that look into it.
pub struct Extractor<'a> {
    loader: &'a Loader,
    outside: &'a [Outside],
    program: Program,
    /// One for each of the program's functions.
    definitions: Vec<Definition>,
    /// Functions that something calls, and that are yet to be translated.
    reached: Vec<usize>,
    first_values: Vec<Statement>,
    hooks: Vec<Hook>,
    scopes: Vec<Scope>,
    scope: usize,
    frame: Frame,
    instances: Vec<Instance>,
    /// How many instances are being built.
    nesting: usize,
    wires: Vec<Wire>,
    observers: Vec<Observer>,
    /// How often `unique` has been used with each string: so far, and in all.
    unique: [HashMap<Vec<u8>, i64>; 2],
}

/// `uniqueCount` may decide how many components there are, which may change `uniqueCount`.
const MAX_PASSES: usize = 6;

impl<'a> Extractor<'a> {
    /// Instantiates and wires these components, and translates all that their hooks reach.
    pub fn new(loader: &'a Loader, roots: &[Name], outside: &'a [Outside]) -> Result<Self, Error> {
        let mut totals = HashMap::new();
        for _ in 0..MAX_PASSES {
            let mut extractor = Self::empty(loader, outside, totals);
            let extracted = extractor.extract(roots);
            let [used, assumed] = &extractor.unique;
            if used.iter().all(|(key, count)| assumed.get(key) >= Some(count)) {
                return extracted.map(|()| extractor).map_err(|it| loader.files.explain(it));
            }
            totals = used.clone();
        }
        Err(Error::Source("the uses of `unique` depend on `uniqueCount` without end".into()))
    }

    fn empty(loader: &'a Loader, outside: &'a [Outside], totals: HashMap<Vec<u8>, i64>) -> Self {
        let types = crate::types::network_types().map(|(name, of)| (name.into(), Symbol::Type(of)));
        let initialiser = Function { name: "the initialisers".into(), ..Function::default() };
        Self {
            loader,
            outside,
            program: Program { functions: vec![initialiser], ..Program::default() },
            definitions: vec![Definition::default()],
            reached: Vec::new(),
            first_values: Vec::new(),
            hooks: Vec::new(),
            scopes: vec![Scope { names: types.collect(), ..Scope::default() }],
            scope: scopes::GLOBAL,
            frame: Frame::default(),
            instances: Vec::new(),
            nesting: 0,
            wires: Vec::new(),
            observers: Vec::new(),
            unique: [HashMap::new(), totals],
        }
    }

    fn extract(&mut self, roots: &[Name]) -> Lowered<()> {
        self.loader.globals.iter().try_for_each(|global| self.declare(global).map(drop))?;
        roots.iter().try_for_each(|root| self.instantiate(root, None, root).map(drop))?;
        self.translate_reached()
    }

    /// The application's files.
    pub fn files(&self) -> &'a Files {
        &self.loader.files
    }

    /// The functions that the environment starts.
    pub fn hooks(&self) -> &[Hook] {
        &self.hooks
    }

    /// The program so far.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The whole program.
    pub fn finish(mut self) -> Program {
        self.first_values.push(Statement::Return(Value::Constant(0)));
        self.program.functions[INITIALISER].body = Body::Statements(self.first_values);
        self.program
    }
}
