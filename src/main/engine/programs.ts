// The commands may import only the engine. This spares them loading all of it to start a program.
export { programEnvironment, startProgram } from '../io/programs.ts'
