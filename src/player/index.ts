export { Player, type PlayerArgs, type PlayerProps } from './Player.tsx'
export { playerArgTypes, type PlayerParameters, withPlayer } from './withPlayer.tsx'
