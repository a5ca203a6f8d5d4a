import { enterTurnline } from './turnlineKit.tsx'

enterTurnline({ highlighter: false })
