package api

func (s *Server) routeWorkers(routeFunc) {}
