// The commands may import only the engine. This module lets them start a program without loading all of it.
export { programEnvironment, startProgram } from '../io/programs.ts'
