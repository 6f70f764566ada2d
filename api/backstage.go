package api

func (s *Server) routeBackstage(routeFunc) {}
