import { enterTurnline } from './turnlineKit.tsx'

enterTurnline({})
